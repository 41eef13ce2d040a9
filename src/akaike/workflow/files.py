from akaike.storage.files import files_below, write_file

__all__ = ["files_below", "write_file"]
