"""The numbers that Python users hold."""
