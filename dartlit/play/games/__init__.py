"""The games of a home: their store, their referee, their history and their events."""
