"""Pages and their addresses. No Scrapy and no I/O."""
