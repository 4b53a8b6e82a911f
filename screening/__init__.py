"""Stages, votes, outcomes, blinding, the workspace, reports and export."""
