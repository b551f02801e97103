<?xml version="1.0" encoding="UTF-8"?>
{% set root = visit.origin + visit.prefix %}
{% set topic = visit.settings.topic | xml_text %}
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{{ (visit.brand.name | xml_text or topic or "Jujiao")[:16] }}</ShortName>
  <Description>{{ topic[:1024] or "Jujiao" }}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image>{{ visit.origin + visit.brand.logo }}</Image>
  <Url type="text/html" template="{{ root }}/?q={searchTerms}"/>
  <Url type="application/atom+xml" template="{{ root }}/feed?q={searchTerms}&amp;count={count?}&amp;start={startIndex?}"/>
</OpenSearchDescription>
