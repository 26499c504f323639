"""The whole chain of analyses for one record, with its findings in sentences."""
