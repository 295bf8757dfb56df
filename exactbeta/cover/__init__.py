"""All that an answer about a range rests on: cells, the rules that prove facts on them, and folds.

Nothing here chooses. `steering` says where to cut and which rule to try, and whatever it says,
the cells stay a partition and each fact stays true.
"""
