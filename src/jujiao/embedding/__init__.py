"""The embedding model, which turns texts into vectors that lie close if their meanings do."""

import os

# onnxruntime would report each use to its makers. It reads this as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
