from ics.rules.variants import VARIANTS

CHESS960, SUICIDE = VARIANTS["chess960"], VARIANTS["suicide"]
ANTICHESS, ANTICHESS960 = VARIANTS["antichess"], VARIANTS["antichess960"]
