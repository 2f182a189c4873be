"""The detection layers of ncnn and OpenCV, as references."""

import cv2
import ncnn
import numpy as np
from onnx import TensorProto, helper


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


def opencv_detection_output(inputs, **settings):
    """Caffe's layer, which Paddle's follows. Unlike ncnn's, it takes the background's label."""
    arrays = {f"in{index}": np.float32(array)[None] for index, array in enumerate(inputs)}
    node = helper.make_node(
        "DetectionOutput", list(arrays), ["out"], domain="org.openvinotoolkit", **settings
    )
    ends = [helper.make_tensor_value_info(name, TensorProto.FLOAT, own.shape) for name, own in arrays.items()]
    out = helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, 1, settings["keep_top_k"], 7])
    model = helper.make_model(helper.make_graph([node], "g", ends, [out]))
    net = cv2.dnn.readNetFromONNX(np.frombuffer(model.SerializeToString(), np.uint8))
    for name, array in arrays.items():
        net.setInput(array, name)
    rows = net.forward().reshape(-1, 7)[:, 1:]
    return rows[rows[:, 1] > 0]
