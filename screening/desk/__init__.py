"""A reviewer's own pages: the screening queue, their votes, and a record's story."""
