import shutil
import socket
import subprocess
import time

import pytest
import redis


class RedisServer:
    def __init__(self, folder):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not installed")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, retry=None)
        self._folder = folder
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self._folder, stdout=subprocess.DEVNULL)
        for _ in range(1000):
            try:
                return self.client.ping()
            except redis.ConnectionError:
                time.sleep(0.01)
        raise TimeoutError("Redis did not start")

    def stop(self):
        self.client.close()
        self.process.kill()
        self.process.wait()
