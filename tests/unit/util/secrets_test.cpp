#include "util/secrets.hpp"

#include <gtest/gtest.h>

#include "util/base64.hpp"

namespace backhaul {

TEST(Secrets, AreToldFromSettings) {
  const struct {
    const char* name;
    const char* value;
    const char* masked;
  } cases[] = {
      {"NPM_TOKEN", "npm_4fQz81LmWx07", "***"},
      {"npm_config__authToken", "npm_4fQz81LmWx07", "***"},
      {"PGPASSWORD", "hunter2hunter2", "***"},
      {"SMTP_PASS", "correcthorsebattery", "***"},
      {"AWS_SECRET_ACCESS_KEY", "/Xk2pQ9vLm/Tr7wYz", "***"},
      {"SECRET_KEY_BASE", "0123456789abcdef", "***"},
      {"DEPLOY_KEY", " padded-key-1\n", " ***\n"},
      {"SLACK_WEBHOOK_URL", "https://hooks.invalid/T0/B0/x", "***"},
      {"DATABASE_URL", "postgres://app:p@ss-w0rd@db/app", "postgres://app:***@db/app"},
      {"MIRROR", "https://0123456789abcdef01234@git.invalid/", "https://***@git.invalid/"},
      {"NAMED", "k-12", "***"},
      {"NAMED", "true", nullptr},
      {"NAMED", "1", nullptr},
      {"USE_TOKEN", "true", nullptr},
      {"NPM_TOKEN", "x-1", nullptr},
      {"POSTGRES_PASSWORD", "postgres", nullptr},
      {"MAX_TOKENS", "100000000", nullptr},
      {"SSH_KEY", "/home/me/.ssh/id_rsa", nullptr},
      {"SIGNING_KEY", "~/keys/Release.pem", nullptr},
      {"TOKEN_FILE", "config/token.txt", nullptr},
      {"OAUTH_TOKEN_URL", "https://login.invalid/token", nullptr},
      {"CACHE_KEY", "linux-x86_64-v1", nullptr},
      {"GIT_CONFIG_KEY_0", "safe.directory", nullptr},
      {"TOKENIZERS_HOME", "models-2024", nullptr},
      {"PWD", "C0de/project-1", nullptr},
      {"DATABASE_URL", "postgres://postgres:postgres@db/app", nullptr},
      {"REGISTRY", "https://registry.invalid:8443/@scope/name", nullptr},
      {"REMOTE", "ssh://git@git.invalid/a.git", nullptr},
  };
  for (const auto& [name, value, masked] : cases) {
    SCOPED_TRACE(std::string(name) + "=" + value);
    const Secrets secrets({{name, value}}, {}, {"NAMED"});
    EXPECT_EQ(secrets.mask(value), masked != nullptr ? masked : value);
    EXPECT_EQ(secrets.find_in(value).value_or(""), masked != nullptr ? name : "");
  }
}

TEST(Secrets, AreFoundInBase64WhereverTheyStart) {
  const std::string token = "ghp_4fQz81LmWx07RtYb";
  const Secrets secrets({}, {token}, {});
  for (const char* before : {"", "u", "u:", "x-access-token:"}) {
    for (const char* after : {"", "\n", "@host"})
      EXPECT_EQ(secrets.find_in(base64(before + token + after)), "the forge's token") << before << after;
  }
}

TEST(Secrets, AreMaskedLineByLine) {
  std::string token;
  for (int i = 100; i < 130; ++i) token += std::to_string(i);
  const std::string line = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQ";
  const Secrets secrets({{"SSH_KEY", "-----BEGIN KEY-----\n" + line + "\n-----END KEY-----"}}, {token}, {});
  EXPECT_EQ(secrets.mask("-----BEGIN KEY-----\n  " + line + "\n"), "-----BEGIN KEY-----\n  ***\n");
  EXPECT_EQ(secrets.mask(base64(token).insert(76, "\n")), "***\n***");
}

TEST(Secrets, CountOnlyWhereTheyAreNew) {
  const Secrets secrets({}, {"token-123"}, {});
  EXPECT_FALSE(secrets.find_in("b token-123", "a token-123"));
  EXPECT_TRUE(secrets.find_in("token-123 token-123", "token-123"));
}

TEST(Secrets, AreMaskedAlikeWhereverOutputIsCut) {
  const Secrets secrets({}, {"abcd-1234", "abcd-1234-longer", "1234-wxyz"}, {});
  const std::string output = "abcd-1234-longer, abcd-1234-wxyz, abcd-1234, abcd-12";
  for (size_t cut = 0; cut <= output.size(); ++cut) {
    const size_t length = secrets.safe_length(output.substr(0, cut));
    EXPECT_EQ(secrets.mask(output.substr(0, length)) + secrets.mask(output.substr(length)),
              "***, ***, ***, abcd-12")
        << cut;
  }
  EXPECT_EQ(secrets.safe_length("a whole line\n"), 13U);
}

}  // namespace backhaul
