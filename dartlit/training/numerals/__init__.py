"""What only trains the numeral reader of `models/numerals`: its net in torch, and rendered number rings."""
