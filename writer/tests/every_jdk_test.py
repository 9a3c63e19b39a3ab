"""jdk_test.py under the oldest and the newest JDKs."""

import jdk_test

import harness


class Jdk11Test(jdk_test.JdkTest):
    version = 11


class Jdk21Test(jdk_test.JdkTest):
    version = 21


class Jdk25Test(jdk_test.JdkTest):
    version = 25


if __name__ == "__main__":
    harness.main()
