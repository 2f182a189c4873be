"""The ncnn wheel's own detection layers, as references."""

import ncnn
import numpy as np


def ncnn_rows(boxes):
    return np.column_stack([boxes.classes + 1, boxes.confidences, boxes.corners])


def run_layer(layer, inputs):
    """`layer` is a line of a .param file that reads in0, in1, ... and writes out."""
    net = ncnn.Net()
    for option in ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_storage"):
        setattr(net.opt, f"use_{option}", False)
    lines = [f"Input in{index} 0 1 in{index}" for index in range(len(inputs))] + [layer]
    assert net.load_param_mem("\n".join(["7767517", f"{len(lines)} {len(lines)}", *lines, ""])) == 0
    net.load_model(ncnn.DataReaderFromEmpty())
    arrays = [np.ascontiguousarray(array, dtype=np.float32) for array in inputs]
    with net.create_extractor() as extractor:
        for index, array in enumerate(arrays):
            extractor.input(f"in{index}", ncnn.Mat(array).clone())
        status, out = extractor.extract("out")
        assert status == 0
        # With no detections, a layer gives nothing or its input.
        return np.array(out) if out.dims == 2 else np.empty((0, 6))
