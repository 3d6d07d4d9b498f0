"""Where the run meets Scrapy: it is begun, carried out and ended from a spider middleware."""
