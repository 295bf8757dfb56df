"""Rows and pictures, written out."""
