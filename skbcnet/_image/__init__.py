"""The steps from an image file to a row of numbers, a module each."""
