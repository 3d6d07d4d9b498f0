"""What a person's clicks on saved pages could mean. Each meaning is a config, made as an answer to the views is."""
