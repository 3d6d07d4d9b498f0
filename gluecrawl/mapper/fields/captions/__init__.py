"""Values that the page names: "Publisher:", an icon, a header above."""
