"""The routes and DRF views, with a folder for each wire format."""
