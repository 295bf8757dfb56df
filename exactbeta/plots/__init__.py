"""Pictures, drawn with matplotlib from certified values."""
