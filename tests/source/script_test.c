#include <string.h>

#include "daemon/source/processes/script.h"
#include "tests/support/support.h"

TestSuite(script, .timeout = 120);

/* Words are parted by spaces; a + stands for a space inside one. */
static const char *script_of(const char *command) {
    StringBlock block = {};
    for (size_t i = 0; i <= strlen(command); i++) {
        *ARRAY_PUSH(&block) = command[i];
        if (command[i] == ' ' || command[i] == '+')
            block.items[i] = command[i] == ' ' ? '\0' : ' ';
    }
    char script[SCRIPT_BYTES];
    script_find(&block, script);
    ARRAY_FREE(&block);
    return scratch_format("%s", script);
}

Test(script, is_the_script_module_or_model) {
    static const char *const cases[][2] = {
        {"python train.py --epochs 3", "train.py"},
        {"/opt/Python.app/Contents/MacOS/Python -u /Users/me/my+run.py", "my run.py"},
        {"python3.13t -X importtime -W ignore -OO bin/serve", "serve"},
        {"python -Xfrozen_modules=off -Wmodule a.py", "a.py"},
        {"python --check-hash-based-pycs never -- a.py", "a.py"},
        {"python -m mlx_lm.server --model org/model", "mlx_lm.server"},
        {"python -um http.server", "http.server"},
        {"python -mpip install x", "pip"},
        {"python project/", "project"},
        {"python /venv/bin/torchrun --nproc_per_node 2 --rdzv-id SECRET train.py", "train.py"},
        {"python -m torch.distributed.run --standalone -m lab.train --config c.py", "lab.train"},
        {"python /venv/bin/accelerate launch tune.py", "tune.py"},
        {"python /venv/bin/accelerate config", "accelerate"},
        {"torchrun train.py", "train.py"},
        {"node server", "server"},
        {"node --max-old-space-size=4096 /usr/lib/bin/vite", "vite"},
        {"node -r preload.js --title SECRET app.mjs", "app.mjs"},
        {"deno run --allow-net main.ts", "main.ts"},
        {"java -cp lib.jar -Dkey=SECRET -jar app.jar", "app.jar"},
        {"julia --project fit.jl", "fit.jl"},
        {"llama-server --api-key SECRET -m /models/qwen-32b.gguf", "qwen-32b.gguf"},
        {"./llama-cli --model=a/b.gguf -p hello", "b.gguf"},
        {"llama-server -hf org/gemma-GGUF:Q4_K_M", "gemma-GGUF:Q4_K_M"},
        {"ollama runner --model /Users/me/.ollama/blobs/sha256-6a07 --port 5", "sha256-6a07"},
        {"whisper-cli -m ggml-large.bin talk.wav", "ggml-large.bin"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(script_of(cases[i][0]), cases[i][1], "%s gave \"%s\"", cases[i][0],
                         script_of(cases[i][0]));
}

Test(script, is_never_anything_else) {
    static const char *const commands[] = {
        "",
        "python",
        "python -m",
        "python -X",
        "python .",
        "python - SECRET",
        "python -c import+a.py SECRET.py",
        "python -Sc SECRET",
        "python -cSECRET a.py",
        "python --token SECRET a.py",
        "python https://user:SECRET@example.com/a.py",
        "python KEY=SECRET",
        "node -e require('a.js') b.js",
        "node --eval=SECRET b.js",
        "node -p SECRET",
        "node --inspect server SECRET",
        "node --title SECRET",
        "deno run https://example.com/a.ts",
        "ruby -e SECRET.rb",
        "llama-server --api-key SECRET",
        "llama-server -m https://example.com/a.gguf?token=SECRET",
        "llama-server -m --api-key",
        "ollama run llama3 SECRET",
        "curl -m SECRET a.py",
        "bash ollama-bench.sh",
        "sudo python a.py",
        "gpuprocctl run -- llama-server -m a.gguf",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        cr_expect_str_eq(script_of(commands[i]), "", "%s gave \"%s\"", commands[i],
                         script_of(commands[i]));
}

Test(script, an_argument_that_was_cut_short_is_not_taken) {
    char words[] = "python\0/Users/name";
    char script[SCRIPT_BYTES];
    script_find(&(StringBlock){words, sizeof words - 1, 0}, script);
    cr_expect_str_eq(script, "");
}

Test(script, a_long_or_broken_name_stays_text) {
    const char *script = script_of(scratch_format("python \xff%0200d.py", 0));
    cr_expect_eq(strlen(script), SCRIPT_BYTES - 1);
    cr_expect_not_null(scratch_keep_json(json_string(script)));
}
