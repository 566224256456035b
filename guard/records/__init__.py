"""Files of records as people and other tools save them, and the case that each record holds."""
