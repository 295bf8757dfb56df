"""Where to cut a range, which rule to try on each cell, and when to stop.

A poor choice here costs time, or ends in a refusal. It cannot change an answer: these files only
call the rules of `cover`, and the answer is a fold over what those have proven.
"""
