"""`prove`: a claim, its ranges, and the account of what was shown."""
