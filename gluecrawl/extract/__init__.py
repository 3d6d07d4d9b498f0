"""The mapper config and its replay. No Scrapy and no I/O."""
