"""The workspace: a review’s records by search and facet, with highlights and bulk actions."""
