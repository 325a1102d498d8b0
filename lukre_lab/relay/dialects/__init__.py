"""Providers' wire formats. The relay passes bodies on as they are, and reads them only to record them."""
