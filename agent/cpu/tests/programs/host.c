/* A C program that makes a JVM. Each argument is a step: "burn", "fork", "jvm", "java" (runs
 * Mixed), or a command for the agent. The environment gives LIBJVM, unless it is linked, and
 * JVM_OPTION_n. */
#include "burn.h"

#include <jfrkit/agent.h>

#include <dlfcn.h>
#include <jni.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static JNIEnv *jni;

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "host: %s\n", what);
        exit(1);
    }
}

static void create_jvm(void)
{
#ifdef LINKS_JVM
    __typeof__(&JNI_CreateJavaVM) create = JNI_CreateJavaVM;
#else
    __typeof__(&JNI_CreateJavaVM) create =
        dlsym(dlopen(getenv("LIBJVM"), RTLD_NOW), "JNI_CreateJavaVM");
#endif
    JavaVMOption options[] = {{.optionString = getenv("JVM_OPTION_1")},
                              {.optionString = getenv("JVM_OPTION_2")}};
    JavaVMInitArgs arguments = {.version = JNI_VERSION_1_8, .nOptions = 2, .options = options};
    JavaVM *vm;
    require(create && create(&vm, (void **)&jni, &arguments) == JNI_OK, "no JVM");
}

OWN_FRAME void run_java(void)
{
    jclass mixed = (*jni)->FindClass(jni, "Mixed");
    require(mixed, "no class");
    (*jni)->CallStaticVoidMethod(jni, mixed, (*jni)->GetStaticMethodID(jni, mixed, "inner", "()V"));
    require(!(*jni)->ExceptionCheck(jni), "exception");
}

OWN_FRAME void run_c(void)
{
    burn_for(100);
}

static void go_on_as_child(void)
{
    int status;
    pid_t child = fork();
    if (child != 0)
        exit(waitpid(child, &status, 0) != child || status != 0);
}

int main(int argc, char **argv)
{
    for (int at = 1; at < argc; at++) {
        jfr_error err;
        if (strcmp(argv[at], "burn") == 0)
            run_c();
        else if (strcmp(argv[at], "fork") == 0)
            go_on_as_child();
        else if (strcmp(argv[at], "jvm") == 0)
            create_jvm();
        else if (strcmp(argv[at], "java") == 0)
            run_java();
        else if (jfr_agent_execute(argv[at], NULL, &err) != JFR_OK)
            require(false, err.message);
    }
    return 0;
}
