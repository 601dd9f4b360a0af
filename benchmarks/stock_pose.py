"""The baseline of `draft` on a person: MediaPipe Pose's full model. It prints its time and twelve joints as JSON.

    python benchmarks/stock_pose.py VIDEO

It needs mediapipe 0.10.18, and so a Python of its own with NumPy 1. It imports nothing of rotorig.
"""

import json
import sys
import time

import cv2
from mediapipe.python.solutions.pose import Pose

JOINTS = (11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28)
"""The left and then the right shoulder, elbow, wrist, hip, knee and ankle."""


def follow(pose: Pose, video: str) -> dict:
    capture, found, frames, start = cv2.VideoCapture(video), [], 0, time.perf_counter()
    while (read := capture.read())[0]:
        frames += 1
        if world := pose.process(cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)).pose_world_landmarks:
            joints = [(point.x, -point.y, -point.z) for point in (world.landmark[joint] for joint in JOINTS)]
            found.append((capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, joints))
    return {"seconds": time.perf_counter() - start, "frames": frames, "found": found}


if __name__ == "__main__":
    with Pose(model_complexity=1) as pose:
        follow(pose, sys.argv[1])  # Its start-up is left out, as rotorig's is.
        print(json.dumps(follow(pose, sys.argv[1])))
