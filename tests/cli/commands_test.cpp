#include <filesystem>
#include <fstream>
#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "server/cli/collide_command.hpp"
#include "server/cli/command_line.hpp"
#include "server/cli/cut_command.hpp"
#include "server/cli/cut_picture.hpp"
#include "server/cli/json_lines.hpp"

namespace kerf {
namespace {

using nlohmann::json;
using testing::HasSubstr;

struct Outcome {
  int status = 0;
  std::vector<json> lines;
  std::string err;
};

std::vector<json> json_lines_in(std::istream&& in) {
  std::vector<json> lines;
  for (std::string line; std::getline(in, line);) lines.push_back(json::parse(line));
  return lines;
}

Outcome run_kerf(std::vector<const char*> arguments, const std::string& input = "") {
  arguments.insert(arguments.begin(), "kerf");
  std::istringstream in{input};
  std::ostringstream out;
  std::ostringstream err;
  Console console{in, out, err};
  const std::vector<Command> commands{cut_command(), collide_command()};
  const int status =
      run_command_line(commands, static_cast<int>(arguments.size()), arguments.data(), console);
  return {status, json_lines_in(std::istringstream{out.str()}), err.str()};
}

std::string box_case(const std::string& more = R"("name":"box")") {
  return R"({"shape":[[[0,0],[4,0],[4,2],[0,2]]],"stroke":[[1,-1],[1,3]],)" + more + "}";
}

std::string error_for(const char* command, const std::string& line) {
  const json answer = run_kerf({command}, line).lines.at(0);
  return answer.value("error", "none") + ": " + answer.value("message", "");
}

TEST(CutCommand, AnswersEverySharedCase) {
  const char* file = KERF_TEST_DATA "/cuts.jsonl";
  const std::vector<json> cases = json_lines_in(std::ifstream{file});
  const Outcome outcome = run_kerf({"cut", file});
  EXPECT_EQ(outcome.status, kExitRefused);
  ASSERT_EQ(outcome.lines.size(), cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    SCOPED_TRACE(cases[i].at("name").dump());
    const json& answer = outcome.lines[i];
    EXPECT_EQ(answer.at("name"), cases[i].at("name"));
    EXPECT_EQ(answer.value("error", ""), cases[i].value("error", ""));
    const auto areas = cases[i].value("areas", std::vector<double>{});
    ASSERT_EQ(answer.value("pieces", json::array()).size(), areas.size());
    for (std::size_t piece = 0; piece < areas.size(); ++piece) {
      EXPECT_NEAR(answer["pieces"][piece].at("area").get<double>(), areas[piece], 1e-4 + 1e-4 * areas[piece]);
    }
  }
}

TEST(CutCommand, PrintsRingsAreaAndParts) {
  const Outcome outcome = run_kerf({"cut"}, box_case());
  EXPECT_EQ(outcome.status, kExitOk);
  EXPECT_EQ(outcome.lines.at(0), json::parse(R"({"name":"box","pieces":[
      {"rings":[[[1,0],[4,0],[4,2],[1,2]]],"area":6,"parts":[[[1,0],[4,0],[4,2],[1,2]]]},
      {"rings":[[[0,0],[1,0],[1,2],[0,2]]],"area":2,"parts":[[[0,0],[1,0],[1,2],[0,2]]]}]})"));
}

TEST(CutCommand, ReadsAFileAsPeopleSaveIt) {
  const Outcome outcome = run_kerf(
      {"cut", "-"}, "\xEF\xBB\xBF\r\n" + box_case() + "\r\n \t\r\n\n" + box_case() + "\r" + box_case());
  EXPECT_EQ(outcome.status, kExitOk);
  EXPECT_EQ(outcome.lines, std::vector(3, run_kerf({"cut"}, box_case()).lines.at(0)));
}

TEST(CutCommand, NamesAMalformedLineAndGoesOn) {
  const Outcome outcome = run_kerf({"cut"}, "\r\n{\"name\":\"\xFF\r\n" + box_case());
  EXPECT_EQ(outcome.status, kExitRefused);
  ASSERT_EQ(outcome.lines.size(), 2U);
  EXPECT_EQ(outcome.lines[0].at("error"), "malformed");
  EXPECT_THAT(outcome.lines[0].at("message").get<std::string>(), HasSubstr("line 2: it is not JSON"));
  EXPECT_TRUE(outcome.lines[1].contains("pieces"));
}

TEST(CutCommand, NamesTheValueThatIsWrong) {
  EXPECT_EQ(error_for("cut", "[1]"), "malformed: line 1: it must be a JSON object");
  EXPECT_EQ(error_for("cut", R"({"shape":[]})"), R"(malformed: line 1: "stroke" is missing)");
  EXPECT_THAT(error_for("cut", R"({"shape":[[0,0],[1,0],[0,1]]})"),
              HasSubstr(R"("shape" must be a list of rings)"));
  EXPECT_THAT(error_for("cut", R"({"shape":[[[0,0],[1,"0"]]]})"),
              HasSubstr(R"("shape[0][1]" must be a point)"));
  EXPECT_THAT(error_for("cut", box_case() + '\0' + "x"), HasSubstr("NUL"));
}

TEST(CutCommand, RefusesWhatIsNotFiniteAsOutside) {
  for (const std::string number : {"NaN", "Infinity", "-Infinity", "1e999"}) {
    EXPECT_THAT(error_for("cut", R"({"shape":[],"stroke":[[)" + number + ",0]]}"),
                testing::StartsWith("outside"));
  }
  EXPECT_EQ(run_kerf({"cut"}, box_case(R"("name":"\" NaN [")")).lines.at(0).at("name"), "\" NaN [");
}

TEST(CutCommand, HoldsALineToItsLimits) {
  const auto nested = [](int depth) {
    return box_case("\"x\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']'));
  };
  EXPECT_EQ(error_for("cut", nested(kMaxJsonLineDepth)), "none: ");
  EXPECT_THAT(error_for("cut", nested(kMaxJsonLineDepth + 1)), HasSubstr("nests more than 32"));
  const std::string longest =
      box_case(R"("x":")" + std::string(kMaxJsonLineBytes - box_case(R"("x":"")").size(), 'x') + "\"");
  const Outcome outcome = run_kerf({"cut"}, longest + " \n" + longest);
  EXPECT_THAT(outcome.lines.at(0).at("message").get<std::string>(), HasSubstr("longer than"));
  EXPECT_TRUE(outcome.lines.at(1).contains("pieces"));
}

TEST(CutCommand, SaysWhyItCannotUseAFile) {
  const Outcome missing = run_kerf({"cut", KERF_TEST_DATA "/missing.jsonl"});
  EXPECT_EQ(missing.status, kExitUsage);
  EXPECT_THAT(missing.err, HasSubstr("missing.jsonl: No such file"));
  EXPECT_THAT(run_kerf({"cut", KERF_TEST_DATA}).err, HasSubstr("it is a folder"));
  EXPECT_THAT(run_kerf({"cut"}, "\xFF\xFE{").err, HasSubstr("UTF-16"));
  EXPECT_THAT(run_kerf({"cut", "--svg", KERF_TEST_DATA "/missing/out.svg"}).err, HasSubstr("cannot write"));
}

TEST(CutCommand, DrawsPiecesWithNamesAsTextAndSparesItsInput) {
  const std::string file = testing::TempDir() + "kerf-cut-" + std::to_string(getpid()) + ".svg";
  std::string cases = box_case(R"("name":"<b>&\u0001")");
  for (std::size_t i = 0; i < kMaxPicturedCuts; ++i) cases += "\n" + box_case();
  EXPECT_THAT(run_kerf({"cut", "--svg", file.c_str()}, cases).err, HasSubstr("the first 200 of 201"));
  EXPECT_THAT(run_kerf({"cut", file.c_str(), "--svg", file.c_str()}).err,
              HasSubstr("would overwrite the input"));
  std::ostringstream svg;
  svg << std::ifstream{file}.rdbuf();
  std::filesystem::remove(file);
  EXPECT_THAT(svg.str(), HasSubstr(">&#60;b&#62;&#38; : 2 pieces</text>"));
}

TEST(CollideCommand, AnswersEverySharedCaseEitherWayRound) {
  std::vector<json> cases = json_lines_in(std::ifstream{KERF_TEST_DATA "/collisions.jsonl"});
  ASSERT_FALSE(cases.empty());
  for (json& each : cases) {
    std::string input = each.dump() + "\n";
    std::swap(each["a"], each["b"]);
    const Outcome outcome = run_kerf({"collide"}, input + each.dump());
    EXPECT_EQ(outcome.status, kExitOk);
    EXPECT_EQ(outcome.lines, std::vector(2, json{{"name", each["name"]}, {"hit", each["hit"]}}));
  }
}

TEST(CollideCommand, RefusesWhatItCannotTest) {
  EXPECT_THAT(error_for("collide", R"({"kind":"oval"})"), HasSubstr("must be rect, circle or polygon"));
  EXPECT_EQ(error_for("collide", R"({"kind":"Circle","a":{"x":0,"y":0,"radius":-1}})"),
            R"(malformed: line 1: "a.radius" must be 0 or more)");
  EXPECT_THAT(error_for("collide", R"({"kind":"circle","a":{"x":0,"y":0,"radius":1025}})"),
              HasSubstr("outside"));
  EXPECT_THAT(error_for("collide", R"({"kind":"rect","a":{"x":255,"y":0,"width":2,"height":1}})"),
              HasSubstr("outside"));
  EXPECT_THAT(error_for("collide", R"({"kind":"polygon","a":[[0,0],[1,1]]})"), HasSubstr("few"));
  EXPECT_EQ(error_for("collide", R"({"kind":"polygon","a":[[0,0],[4,0],[1,1],[0,4]]})"),
            R"(concave: line 1: "a" is not convex)");
}

}  // namespace
}  // namespace kerf
