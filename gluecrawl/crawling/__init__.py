"""How a run proceeds, from its frontier to its verdict. No Scrapy: it is handed a way to send a request."""
