"""Model validation and resampling: `import coursekit as ck`.

The public names are listed in `__init__.pyi`, where editors and type checkers read them too. Each
is imported when first used, so the import itself is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
