"""The names that options take. Nothing is imported here, so that `--help` starts at once."""

MODES = ("nearest", "down", "up", "zero", "away")
FLOAT_FORMATS = ("binary16", "bfloat16", "binary32", "binary64", "binary128")
STYLES = ("shortest", "hex", "exact")
ENGINES = ("ball", "mpmath")
TABLE_FORMATS = ("text", "csv", "tsv", "json", "json-columns", "jsonl", "markdown", "latex")
REGIMES = (
    "ordinary",
    "whole",
    "tiny",
    "huge",
    "lopsided",
    "near-mean",
    "far-tails",
    "near-zero",
    "endpoints",
)
