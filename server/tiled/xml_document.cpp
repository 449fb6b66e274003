#include "server/tiled/xml_document.hpp"

#include <algorithm>
#include <sstream>

#include <boost/property_tree/xml_parser.hpp>

#include "server/tiled/limits.hpp"
#include "server/tiled/report.hpp"

namespace kerf::tiled {
namespace {

using Element = boost::property_tree::ptree;

[[noreturn]] void refuse_xml(std::size_t line, const std::string& cause) {
  throw ImportError{"it is not valid XML: line " + std::to_string(line) + ": " + cause};
}

/// The position of the '>' that ends the tag at `start`. A '>' in an attribute's value ends nothing.
std::size_t end_of_tag(std::string_view text, std::size_t start) {
  const bool is_doctype = text.substr(start).starts_with("<!");
  const std::size_t next = std::min(text.find('<', start + 1), text.size());
  std::size_t at = text.find_first_of(is_doctype ? "[>" : " \t\r\n>", start);
  while (!is_doctype && at < next && text[at] != '>') {
    if (text[at] == '=') {
      at = text.find_first_of("\"'", at);
      if (at < next) at = text.find(text[at], at + 1);
    }
    if (at < next) at = text.find_first_of("=>", at);
  }
  if (at >= next || text[at] != '>') {
    refuse_xml(1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, start), '\n')),
               is_doctype ? "a DOCTYPE may declare nothing" : "a tag is not closed");
  }
  return at;
}

/// Boost's parser recurses for each level, with no limit of its own.
void check_xml_size(std::string_view text) {
  std::size_t depth = 0;
  std::size_t elements = 0;
  for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<', at)) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("<!--")) {
      at = text.find("-->", at + 4);
    } else if (rest.starts_with("<![CDATA[")) {
      at = text.find("]]>", at);
    } else if (rest.starts_with("<?")) {
      at = text.find("?>", at + 2);
    } else {
      at = end_of_tag(text, at);
      if (rest.starts_with("</")) {
        if (depth > 0) --depth;
      } else if (!rest.starts_with("<!") && text[at - 1] != '/') {
        ++depth;
      }
    }
    if (depth > kMaxNesting)
      throw ImportError{"it is nested more than " + std::to_string(kMaxNesting) + " deep"};
    if (!rest.starts_with("</") && ++elements > kMaxXmlElements) {
      throw ImportError{"it has more than " + std::to_string(kMaxXmlElements) + " elements"};
    }
  }
}

/// From "0,0 32,-16".
Json points_from(const std::string& text) {
  Json points = Json::array();
  std::istringstream words{text};
  for (std::string word; points.size() <= kMaxPoints && words >> word;) {
    const std::size_t comma = word.find(',');
    points.push_back(
        {{"x", word.substr(0, comma)}, {"y", comma == std::string::npos ? "" : word.substr(comma + 1)}});
  }
  return points;
}

void append_to(Json& node, const char* key, Json item) {
  if (!node[key].is_array()) node[key] = Json::array();
  node[key].push_back(std::move(item));
}

// It recurses: check_xml_size has bounded the depth.
Json json_from(const std::string& tag, const Element& element) {
  Json node = Json::object();
  if (const auto attributes = element.get_child_optional("<xmlattr>")) {
    for (const auto& [name, value] : *attributes) node[name] = value.data();
  }
  // Text of several lines is the element's content.
  if (tag == "property" && !node.contains("value")) node["value"] = element.data();
  for (const auto& [name, content] : element) {
    if (name == "<xmlattr>" || name == "data") continue;
    Json child = json_from(name, content);
    if (name == "properties") {
      node["properties"] = child.value("properties", Json::array());
    } else if (name == "property") {
      append_to(node, "properties", std::move(child));
    } else if (name == "image") {
      node["image"] = child["source"];
      node["imagewidth"] = child["width"];
      node["imageheight"] = child["height"];
      node["transparentcolor"] = child["trans"];
    } else if (name == "polygon" || name == "polyline") {
      node[name] = points_from(content.get("<xmlattr>.points", ""));
    } else if (name == "ellipse" || name == "point" || name == "capsule") {
      node[name] = true;
    } else if (tag == "template" || tag == "tile" || name == "tileoffset" || name == "text") {
      node[name] = std::move(child);
    } else if (name == "layer" || name == "objectgroup" || name == "imagelayer" || name == "group") {
      child["type"] = name == "layer" ? "tilelayer" : name;
      append_to(node, "layers", std::move(child));
    } else if (name == "tileset" || name == "tile" || name == "object") {
      append_to(node, (name + 's').c_str(), std::move(child));
    }
  }
  return node;
}

}  // namespace

Json parse_xml(const std::string& text) {
  check_xml_size(text);
  Element document;
  try {
    std::istringstream stream{text};
    boost::property_tree::read_xml(stream, document, boost::property_tree::xml_parser::no_comments);
  } catch (const boost::property_tree::xml_parser_error& error) {
    refuse_xml(error.line(), error.message());
  }
  if (document.empty()) refuse_xml(1, "it has no element");
  const auto& [tag, root] = document.front();
  Json node = json_from(tag, root);
  node["type"] = tag;
  return node;
}

}  // namespace kerf::tiled
