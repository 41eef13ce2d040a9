"""All that the stages after ingest may know of a model, whatever its kind."""
