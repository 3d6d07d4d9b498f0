"""The race's results as a bar chart."""

WIDTH, LABELS, BARS, ROW = 640, 90, 470, 20


def draw(results: dict[str, dict[str, float]]) -> str:
    """Each race has its own scale."""
    parts, y = [], 8
    for title, seconds in results.items():
        y += ROW + 4
        parts.append(f'<text x="10" y="{y - 6}" font-weight="bold">{title}</text>')
        for name, figure in sorted(seconds.items(), key=lambda entry: entry[1]):
            length = round(BARS * figure / max(seconds.values()))
            colour = "#1f7a5c" if name == "Gluecrawl" else "#b4bac2"
            parts += [
                f'<text x="10" y="{y + 13}">{name}</text>',
                f'<rect x="{LABELS}" y="{y + 2}" width="{length}" height="{ROW - 6}" fill="{colour}"/>',
                f'<text x="{LABELS + length + 6}" y="{y + 13}">{figure:.2f} s</text>',
            ]
            y += ROW
        y += 8
    frame = f'viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" font-family="sans-serif" font-size="13" fill="#22262b"'
    background = '<rect width="100%" height="100%" fill="#fff"/>'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', background, *parts, "</svg>\n"])
