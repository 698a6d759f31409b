"""What is written for use outside the app: tables, the report, releases and model cards."""
