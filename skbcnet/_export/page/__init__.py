"""One page that predicts in a browser. `static/` holds its script and style."""
