"""What a job is: its target, options, scope and schedule, as people type or save them."""
