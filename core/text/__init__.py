"""Words, text models and topics."""
