"""Sources with a row for each sense: CSV, spreadsheets and flat JSON."""
