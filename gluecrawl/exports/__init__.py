"""Rows and pages to files, streamed in flat memory. No Scrapy and no HTML parser."""
