"""Starts a release and follows it to its end. Exits 0 only if it completes.

    pip install -r examples/python/requirements.txt
    python -m grpc_tools.protoc -I proto --python_out=. --grpc_python_out=. proto/tranche/v1/*.proto
    PYTHONPATH=. python examples/python/release.py shop web web=nginx:1.29

It calls `tranche serve`. For an installation, pass --server, --ca and --token-file.
"""

import argparse
import sys
from pathlib import Path

import grpc
from tranche.v1 import rollout_pb2, scheduler_pb2, scheduler_pb2_grpc


def connect(server: str, ca: Path | None, token_file: Path | None) -> grpc.Channel:
    if ca is None or token_file is None:
        return grpc.insecure_channel(server)
    tls = grpc.ssl_channel_credentials(ca.read_bytes())
    token = grpc.access_token_call_credentials(token_file.read_text().strip())
    return grpc.secure_channel(server, grpc.composite_channel_credentials(tls, token))


def release(channel: grpc.Channel, namespace: str, plan: str, images: dict[str, str]) -> bool:
    scheduler = scheduler_pb2_grpc.SchedulerServiceStub(channel)
    start = scheduler_pb2.StartRolloutRequest(namespace=namespace, plan=plan, images=images)
    rollout = scheduler.StartRollout(start).rollout
    watch = scheduler_pb2.WatchRolloutRequest(
        namespace=namespace, plan=plan, rollout=rollout.name, rollout_uid=rollout.uid
    )
    for update in scheduler.WatchRollout(watch):
        rollout = update.rollout
        print(f"{rollout.name}: {rollout.message or update.waiting.message}", flush=True)
    return rollout.phase == rollout_pb2.PHASE_COMPLETE


def main() -> None:
    parser = argparse.ArgumentParser(description="Start a release and follow it.")
    parser.add_argument("namespace")
    parser.add_argument("plan")
    parser.add_argument("images", nargs="+", metavar="CONTAINER=IMAGE")
    parser.add_argument("--server", default="127.0.0.1:7470")
    parser.add_argument("--ca", type=Path)
    parser.add_argument("--token-file", type=Path)
    args = parser.parse_args()
    images = {name: image for name, _, image in (pair.partition("=") for pair in args.images)}
    try:
        with connect(args.server, args.ca, args.token_file) as channel:
            sys.exit(0 if release(channel, args.namespace, args.plan, images) else 3)
    except grpc.RpcError as error:
        sys.exit(f"error: {error.details()}")


if __name__ == "__main__":
    main()
