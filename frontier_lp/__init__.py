"""Find outliers in production data, and measure efficiency in spite of them.

The public names are listed in `__init__.pyi`. Each is imported when it is first used, so that
a command pays only for the models that it runs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
