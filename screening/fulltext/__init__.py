"""The full-text stage: PDFs, reports that are set aside, and studies."""
