"""Other recognisers, whose text our search then takes as its proposal."""
