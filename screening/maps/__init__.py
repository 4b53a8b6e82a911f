"""The similarity map and a record's neighbours."""
