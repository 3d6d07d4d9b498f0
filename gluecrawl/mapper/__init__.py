"""The mapper: propose, choose, verify and heal. No Scrapy, and no I/O but the model call.

Start at mapper.py. It reads the `goal`, proposes `records` and their `fields` (propose.py), leaves the pick to
`choosing` and perhaps a `model`, and has `verifying` write the config.
`live` does all that on a site, with its `pagination`, and `heal` mends a config when the site has changed.
"""
