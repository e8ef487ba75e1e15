<?xml version="1.0" ?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage lines-valid="13" lines-covered="10" line-rate="0.7692" branches-valid="7" branches-covered="5" branch-rate="0.7142000000000001" timestamp="1798203065958" complexity="0" version="0.1">
  <sources>
    <source>/repo</source>
  </sources>
  <packages>
    <package name="repo" line-rate="1" branch-rate="1">
      <classes>
        <class name="main.js" filename="main.js" line-rate="1" branch-rate="1">
          <methods>
          </methods>
          <lines>
            <line number="1" hits="1" branch="true" condition-coverage="100% (1/1)"/>
          </lines>
        </class>
      </classes>
    </package>
    <package name="repo.a" line-rate="0.6666" branch-rate="0.6666">
      <classes>
        <class name="util.js" filename="a/util.js" line-rate="0.6666" branch-rate="0.6666">
          <methods>
            <method name="exports.sign" hits="1" signature="()V">
              <lines>
                <line number="1" hits="1"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="1" hits="1" branch="true" condition-coverage="100% (2/2)"/>
            <line number="2" hits="1" branch="true" condition-coverage="0% (0/1)"/>
            <line number="3" hits="0" branch="false"/>
            <line number="4" hits="0" branch="false"/>
            <line number="5" hits="1" branch="false"/>
            <line number="6" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
    <package name="repo.b" line-rate="0.8332999999999999" branch-rate="0.6666">
      <classes>
        <class name="util.js" filename="b/util.js" line-rate="0.8332999999999999" branch-rate="0.6666">
          <methods>
            <method name="exports.sign" hits="1" signature="()V">
              <lines>
                <line number="1" hits="1"/>
              </lines>
            </method>
          </methods>
          <lines>
            <line number="1" hits="1" branch="true" condition-coverage="100% (2/2)"/>
            <line number="2" hits="1" branch="false"/>
            <line number="3" hits="1" branch="false"/>
            <line number="4" hits="1" branch="false"/>
            <line number="5" hits="0" branch="true" condition-coverage="0% (0/1)"/>
            <line number="6" hits="1" branch="false"/>
          </lines>
        </class>
      </classes>
    </package>
  </packages>
</coverage>
