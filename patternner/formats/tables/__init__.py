"""Formats with a document or a fact on each row: CSV, Parquet and Hugging Face data sets."""
