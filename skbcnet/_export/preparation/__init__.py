"""The way from the columns that a user has to the cells that a network takes."""
