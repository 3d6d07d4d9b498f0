"""The mapper: propose, choose, verify and heal. No Scrapy, and no I/O but the model call."""
