import subprocess
import time

import redis

from gateway_project.rehearsal.private_gateway import free_port
from tests.harness.programs import program


class RedisServer:
    def __init__(self, folder):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, retry=None)
        self._folder = folder
        self.start()

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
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
