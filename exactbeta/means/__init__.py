"""The binomial means and the Shtarkov sum that the catalogue is written in, in every arithmetic."""
